queues:
  - name: morsel
    arena: true   # it starts with its first player, and fills before another does
    bots: true    # in the seats that people leave empty
