"""What a visit shows of who made it, weighed against the site's own people.

`facts` counts what each visitor did, `crowds` finds those who come in unlikely company, `signals`
names what speaks for a bot or a person, and `weighing` says how much that is worth on this site.
"""
