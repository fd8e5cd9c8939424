"""What more rows would do to the error of tuned ridge, judged from one sample."""
