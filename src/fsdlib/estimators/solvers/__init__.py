"""The numerical methods behind the interpolants and max margin."""
