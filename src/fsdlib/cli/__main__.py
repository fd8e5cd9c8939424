from fsdlib.cli import app

app()
