usage:
  mandatory-flags:
    desc: Install fsdlib from this repository first, since the Snakefile imports it.
    flags: ""
  software-stack-deployment:
    conda: false
    apptainer: false
    apptainer+conda: false
  report: true
