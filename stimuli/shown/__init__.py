"""What people were shown: kept by content, and set against what the study holds today."""
