p GlobalNames.next_of(1), global_variables.sort
