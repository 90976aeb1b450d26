"""What is wrong with a timeline, each fault with a call that mends it."""
