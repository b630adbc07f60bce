"""The papers' experiments, rerun and set beside what they published."""
