"""Whether work may be handed to other processes."""

import sys

#: Workers are forked, which is safe only on Linux. Any other kind would import MMOCR and run the user's script again.
FORKS = sys.platform == 'linux'
