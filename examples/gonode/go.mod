module example.org/gonode

go 1.26.0
