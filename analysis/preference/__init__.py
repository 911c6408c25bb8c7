"""Rankings from choices: Bradley-Terry and Plackett-Luce, their designs, and what explains them."""
