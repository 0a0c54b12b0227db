package model

import "context"

func dry(context.Context) bool       { return false }
func isGuessed(context.Context) bool { return false }
func guess(context.Context)          {}
