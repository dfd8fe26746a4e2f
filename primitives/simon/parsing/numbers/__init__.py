"""Numbers as people write them: `1,234.5`, `1.234,5`, `$12`, `7 %`, `(58.00)`, `12.5 kg`."""
