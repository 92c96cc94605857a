"""Java: packages, Spring and JUnit."""
