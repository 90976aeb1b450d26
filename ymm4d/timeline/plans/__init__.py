"""Plans: a description of the finished video, and the change set that makes a timeline match it."""
