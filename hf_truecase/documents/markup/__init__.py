"""Pages whose prose stands among markup."""
