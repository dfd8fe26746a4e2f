"""Building models. The only part of SIMON that uses TensorFlow and Faker."""
