__version__ = "0.18.2.dev1"
