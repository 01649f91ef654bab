"""Puts a finished site in an S3 bucket, and a Lambda function in front of it."""
