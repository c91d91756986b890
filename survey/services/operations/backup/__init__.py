"""A whole site in one file that any supported database, and any later release, can take back."""

from survey.services.operations.backup.restoring import restore
from survey.services.operations.backup.writing import back_up
