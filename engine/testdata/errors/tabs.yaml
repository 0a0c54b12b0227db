nodes:
	a: {use: test.mix}
output: a
