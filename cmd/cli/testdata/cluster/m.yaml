m: {backend: command, command: [./worker], batch: 1, fine_tunes: true}
