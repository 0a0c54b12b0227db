//go:build !amd64 && !arm64

package mat

func supported() []kernels { return nil }
