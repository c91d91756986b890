#!/usr/bin/env python
from tagrec_site.cli import main

if __name__ == "__main__":
    main()
