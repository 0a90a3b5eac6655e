"""A simulated price-comparison site: the source of the sample and of the benchmarks' data."""
