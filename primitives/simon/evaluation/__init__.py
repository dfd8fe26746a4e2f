"""Classification metrics, and scores on D3M datasets."""
