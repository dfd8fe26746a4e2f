"""One reader for each file format. Each has `read_batches(file, options, batch_bytes)`."""
