import glos_core  # noqa: F401  (it turns ONNX Runtime's telemetry off, before any library can import that)
