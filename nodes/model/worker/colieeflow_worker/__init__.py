"""The models that need torch, served over JSON lines. The protocol is described in nodes/model/protocol.go."""
