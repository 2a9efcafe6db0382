"""Information-theoretic learning, made visible."""
