/* Brackets the script of a benchmark. With TWIN_PROBE, it also counts objects and heap bytes:
   the VM's gc.c is then compiled with its allocating functions renamed, and these stand in. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include <mruby.h>
#include <mruby/array.h>
#include <mruby/gc.h>

/* The emulator counts instructions itself, and has no time worth reporting. */
#ifdef MRBAOT_BOARD
#include "board.h"
#define NOW() (board_instructions() - board_instructions_asleep())
#define ASLEEP() board_instructions_asleep()
#define WAITS() board_waits()
#define ELAPSED "instructions"
#define PER_UNIT 1
#else
#define BOARD_SPARE_RAM
#define NOW() (unsigned long long)clock()
#define ASLEEP() 0
#define WAITS() 0
#define ELAPSED "seconds"
#define PER_UNIT CLOCKS_PER_SEC
#endif

static unsigned long long objects, heap, peak_heap, started;

#ifdef TWIN_PROBE
/* Sizes are kept aside, since some blocks are allocated or freed without passing through gc.c. */
struct block {
  struct block *next;
  void *address;
  size_t size;
};
static struct block *blocks[1 << 18] BOARD_SPARE_RAM, *unused_blocks;
static unsigned long long allocator_calls, resized_bytes;

static struct block *
new_block(void)
{
  struct block *block = unused_blocks;

  if (block) {
    unused_blocks = block->next;
    return block;
  }
#ifdef MRBAOT_BOARD
  static struct block pool[1 << 17] BOARD_SPARE_RAM; /* more than a board's heap can have */
  static size_t taken;
  return &pool[taken++];
#else
  return (struct block *)malloc(sizeof *block);
#endif
}

static struct block **
bucket(void *address)
{
  return &blocks[(uintptr_t)address / 16 % (sizeof blocks / sizeof *blocks)];
}

static void *
account(void *old, void *address, size_t size)
{
  struct block **link = bucket(old), *block;

  if (size > 0 && !address) return NULL;
  if (old || size > 0) allocator_calls++;
  while (*link && (*link)->address != old) link = &(*link)->next;
  if ((block = *link) != NULL) {
    resized_bytes += size < block->size ? size : block->size;
    heap -= block->size;
    *link = block->next;
    block->next = unused_blocks;
    unused_blocks = block;
  }
  if (size > 0 && (block = new_block()) != NULL) {
    block->address = address;
    block->size = size;
    block->next = *bucket(address);
    *bucket(address) = block;
    if ((heap += size) > peak_heap) peak_heap = heap;
  }
  return address;
}

void twin_vm_gc_init(mrb_state *mrb, mrb_gc *gc);

#ifdef TWIN_BASIC_ALLOC_FUNC
#ifdef TWIN_OUTGROWS_POOL
/* PicoRuby's allocator has a pool of a few megabytes. It keeps only the blocks that did not pass through here. */
static void *
allocate_outside_pool(void *old, size_t size)
{
  const struct block *block = *bucket(old);
  while (block && block->address != old) block = block->next;
  if (old && !block) return mrb_basic_alloc_func(old, size);
  void *volatile old_address = old; /* gcc takes a look at the address for a use of the freed block */
  if (size > 0) return account(old_address, realloc(old, size), size);
  account(old, NULL, 0);
  free(old);
  return NULL;
}
#endif

void *
twin_allocate(void *old, size_t size)
{
#ifdef TWIN_OUTGROWS_POOL
  return allocate_outside_pool(old, size);
#endif
  return account(old, mrb_basic_alloc_func(old, size), size);
}

void
mrb_gc_init(mrb_state *mrb, mrb_gc *gc)
{
  twin_vm_gc_init(mrb, gc);
}
#else
static mrb_allocf vm_allocate;

static void *
allocate(mrb_state *mrb, void *old, size_t size, void *data)
{
  return account(old, vm_allocate(mrb, old, size, data), size);
}

void
mrb_gc_init(mrb_state *mrb, mrb_gc *gc)
{
  vm_allocate = mrb->allocf;
  mrb->allocf = allocate;
  twin_vm_gc_init(mrb, gc);
}
#endif

/* Native code would take objects from the free lists uncounted. The bytecode variant has no such variable. */
extern uint8_t mrbaot_heap __attribute__((weak));

__attribute__((constructor)) static void
leave_heap_to_vm(void)
{
  enum { AOT_HEAP_LEFT_TO_VM = 1 };
  if (&mrbaot_heap) mrbaot_heap = AOT_HEAP_LEFT_TO_VM;
}

#define COUNTING(name) \
  struct RBasic *twin_vm_##name(mrb_state *mrb, enum mrb_vtype type, struct RClass *of_class); \
  struct RBasic *mrb_##name(mrb_state *mrb, enum mrb_vtype type, struct RClass *of_class) \
  { \
    objects++; \
    return twin_vm_##name(mrb, type, of_class); \
  }

COUNTING(obj_alloc)
#ifdef TWIN_OBJ_ALLOC_CORE
COUNTING(obj_alloc_core)
#endif
#endif

/* callgrind starts to count here. */
__attribute__((noinline)) void
twin_start(void)
{
  objects = 0;
  started = NOW();
}

/* What a collection costs depends on how full the last heap page is, so idle objects vary that. */
void
twin_before(mrb_state *mrb)
{
  const char *padding = getenv("MRBAOT_PADDING");
  int arena = mrb_gc_arena_save(mrb);
  mrb_value idle = mrb_ary_new(mrb);

  mrb_gc_register(mrb, idle);
  for (int count = padding ? atoi(padding) : 0; count > 0; count--) {
    mrb_ary_push(mrb, idle, mrb_ary_new(mrb));
    mrb_gc_arena_restore(mrb, arena);
  }
  mrb_gc_arena_restore(mrb, arena);
  twin_start();
}

void
twin_after(mrb_state *mrb)
{
  double elapsed = (double)(NOW() - started) / PER_UNIT;

  (void)mrb;
  (void)heap;
  fprintf(stderr,
          "mrbaot-bench: {\"" ELAPSED "\":%.6f,\"asleep\":%llu,\"waits\":%lu,\"objects\":%llu,\"peak_heap\":%llu}\n",
          elapsed, (unsigned long long)ASLEEP(), (unsigned long)WAITS(), objects, peak_heap);
}
