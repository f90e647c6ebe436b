"""The two commands. They import the models, which takes seconds, only once a command runs."""
