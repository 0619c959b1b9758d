"""Simple locators to compare against."""
