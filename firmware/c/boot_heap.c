/* Runs on the emulator in the script's place, and prints how much heap the loaded gems hold. */
#include <stdio.h>
#include <stdlib.h>

#include <mruby.h>
#include <mruby/gc.h>

#include "board.h"

struct slots {
  char *first;
  size_t size, unused;
};

/* A slot's size is private to the collector, but it hands the slots of a page over in order. */
static int
count_slot(mrb_state *mrb, struct RBasic *object, void *data)
{
  struct slots *slots = (struct slots *)data;

  (void)mrb;
  if (!slots->first) slots->first = (char *)object;
  else if (!slots->size) slots->size = (size_t)((char *)object - slots->first);
  if (object->tt == MRB_TT_FREE) slots->unused++;
  return MRB_EACH_OBJ_OK;
}

/* Unused slots do not count, or one more object could seem to cost a whole page. */
void
firmware_report_heap(mrb_state *mrb)
{
  struct slots slots = {NULL, 0, 0};

  mrb_full_gc(mrb);
  mrb_objspace_each_objects(mrb, count_slot, &slots);
  fprintf(stderr, "\nmrbaot-heap: %lu\n", (unsigned long)(board_heap_used() - slots.unused * slots.size));
  exit(EXIT_SUCCESS);
}
