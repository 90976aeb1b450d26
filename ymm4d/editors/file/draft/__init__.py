"""The draft picture and sound: close enough to YMM4 to check timing and layout."""
