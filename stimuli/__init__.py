"""What is shown: pages, videos, web experiences and the example content."""
