/* The module Meter, for costs.rb. This text follows that of bench.c, with TWIN_PROBE. */
#include <mruby/error.h>
#include <mruby/string.h>

int __real_memcmp(const void *a, const void *b, size_t count);

/* For a few bytes, the C library's takes longer at some addresses, and the variants' addresses differ. */
int
__wrap_memcmp(const void *a, const void *b, size_t count)
{
  enum { FEW_BYTES = 4 };
  if (count > FEW_BYTES) return __real_memcmp(a, b, count);
  const unsigned char *left = a, *right = b;
  for (size_t i = 0; i < count; i++) {
    if (left[i] != right[i]) return left[i] - right[i];
  }
  return 0;
}

/* The bytes that stay after a collection. Objects count one by one, and not by the page. */
static mrb_value
kept_bytes(mrb_state *mrb, mrb_value self)
{
  mrb_full_gc(mrb);
  const struct block *page = *bucket(mrb->gc.heaps);
  while (page->address != mrb->gc.heaps) page = page->next;

  size_t bytes = mrb->gc.live * sizeof(struct RString);
  for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++) {
    for (const struct block *block = blocks[i]; block; block = block->next) {
      size_t words = (block->size + sizeof(void *) - 1) / sizeof(void *); /* no allocator gives less than a word */
      if (block->size != page->size) bytes += words * sizeof(void *);
    }
  }
  (void)self;
  return mrb_fixnum_value((mrb_int)bytes);
}

struct call {
  mrb_value receiver, arguments;
  mrb_sym name;
};

/* callgrind counts from here to twin_meter_stop. */
__attribute__((noinline)) mrb_value
twin_meter_start(mrb_state *mrb, void *data)
{
  const struct call *call = (const struct call *)data;
  mrb_funcall_argv(mrb, call->receiver, call->name, RARRAY_LEN(call->arguments), RARRAY_PTR(call->arguments));
  return mrb_nil_value();
}

__attribute__((noinline)) void
twin_meter_stop(mrb_state *mrb)
{
  mrb->gc.disabled = FALSE;
}

/* Leaves one new page of free objects. Earlier cases would otherwise decide how many pages a trial has to add. */
static void
start_new_page(mrb_state *mrb)
{
  int arena = mrb_gc_arena_save(mrb);
  for (int is_last = 0; !is_last; mrb_gc_arena_restore(mrb, arena)) {
    is_last = !mrb->gc.free_heaps;
    mrb_obj_alloc(mrb, MRB_TT_OBJECT, mrb->object_class);
  }
}

/* Calls a method with no collection, whose cost would depend on earlier cases.
   Gives what it raised or nil, then the calls of the allocator and the bytes that resizing may have moved. */
static mrb_value
measure(mrb_state *mrb, mrb_value self)
{
  struct call call;
  mrb_bool failed;
  mrb_get_args(mrb, "onA", &call.receiver, &call.name, &call.arguments);
  mrb_respond_to(mrb, call.receiver, call.name); /* so that the lookup, which some VMs make linearly, is cached */
  mrb->gc.disabled = TRUE;
  start_new_page(mrb);
  allocator_calls = resized_bytes = 0;
  mrb_value raised = mrb_protect_error(mrb, twin_meter_start, &call, &failed);
  twin_meter_stop(mrb);

  mrb_value figures[] = {raised, mrb_fixnum_value((mrb_int)allocator_calls), mrb_fixnum_value((mrb_int)resized_bytes)};
  (void)self;
  return mrb_ary_new_from_values(mrb, 3, figures);
}

void
twin_define_meter(mrb_state *mrb)
{
  struct RClass *meter = mrb_define_module(mrb, "Meter");
  mrb_define_class_method(mrb, meter, "kept_bytes", kept_bytes, MRB_ARGS_NONE());
  mrb_define_class_method(mrb, meter, "measure", measure, MRB_ARGS_REQ(3));
  mrb_define_const(mrb, meter, "WEIGHS", mrb_bool_value(!getenv("MRBAOT_COUNTING")));
}
