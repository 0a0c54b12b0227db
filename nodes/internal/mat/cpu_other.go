//go:build !amd64

package mat

func supported() []kernels { return nil }
