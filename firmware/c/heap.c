/* Runs on the emulator before or after the script, prints how much heap is in use, and ends the program. */
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>

#include <mruby.h>
#include <mruby/gc.h>

#ifdef PICORB_ALLOC_ESTALLOC
void *picorb_heap_malloc(size_t size);
size_t picorb_heap_usable_size(void *block);

/* Not every build of PicoRuby's allocator keeps statistics, so this takes whatever is left. */
static size_t
pool_used(void)
{
  enum { BLOCK_HEADER = 8 };
  size_t used = HEAP_SIZE;
  void *block;

  for (size_t size = HEAP_SIZE; size > 0; size /= 2) {
    while ((block = picorb_heap_malloc(size)) != NULL) used -= picorb_heap_usable_size(block) + BLOCK_HEADER;
  }
  return used;
}
#else
#define pool_used() 0
#endif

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
  if (!slots->first)
    slots->first = (char *)object;
  else if (!slots->size)
    slots->size = (size_t)((char *)object - slots->first);
  if (object->tt == MRB_TT_FREE) slots->unused++;
  return MRB_EACH_OBJ_OK;
}

/* The time limit may have stopped the VM where it cannot collect. */
static int
is_in_interrupt(void)
{
  unsigned exception;

  __asm__("mrs %0, ipsr" : "=r"(exception));
  return exception != 0;
}

/* Unused slots do not count, or one more object could seem to cost a whole page. */
void
firmware_report_heap(mrb_state *mrb)
{
  struct slots slots = {NULL, 0, 0};

  if (is_in_interrupt()) return;
  mrb_full_gc(mrb);
  mrb_objspace_each_objects(mrb, count_slot, &slots);
  fprintf(stderr, "\nmrbaot-heap: %lu\n",
          (unsigned long)(mallinfo().uordblks + pool_used() - slots.unused * slots.size));
  exit(EXIT_SUCCESS);
}
