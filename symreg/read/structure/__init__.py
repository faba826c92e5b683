"""What is a function, and how far each operator reaches."""
