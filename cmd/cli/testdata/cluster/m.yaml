m: {backend: command, command: [./worker], batch: 1}
