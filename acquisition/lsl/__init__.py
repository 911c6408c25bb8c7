"""Lab Streaming Layer: taking streams in, and publishing our own."""
