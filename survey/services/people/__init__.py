"""Accounts, invitations, mail, roles, erasure and personal data."""
