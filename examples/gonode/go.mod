module example.org/gonode

go 1.27.0
