# Settings for `snakemake --cores 8`. README.md in this folder lists them all.
seed: 0
