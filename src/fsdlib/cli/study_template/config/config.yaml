# yaml-language-server: $schema=config.schema.json
seed: 0
