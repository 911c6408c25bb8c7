"""What the simulated participant looks at, remembers and answers."""
