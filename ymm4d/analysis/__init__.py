"""What happens in footage: local measurements, and Gemini's account."""
