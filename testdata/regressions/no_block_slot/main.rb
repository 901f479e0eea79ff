p NoBlockSlot.given, NoBlockSlot.given {}
