/* What mruby asks of a bare machine. */
#include <stdio.h>
#include <stdlib.h>

#include <mruby.h>
#include <mruby/array.h>
#include <mruby/string.h>

#include "board.h"

extern const char board_flash_start[], board_data_load[];

#ifdef MRB_USE_CUSTOM_RO_DATA_P
mrb_bool
mrb_ro_data_p(const char *address)
{
  return address >= board_flash_start && address < board_data_load;
}
#endif

static void
print_lines(mrb_state *mrb, mrb_value value)
{
  if (mrb_array_p(value)) {
    for (mrb_int i = 0; i < RARRAY_LEN(value); i++) print_lines(mrb, RARRAY_PTR(value)[i]);
    return;
  }
  value = mrb_obj_as_string(mrb, value);
  fwrite(RSTRING_PTR(value), 1, (size_t)RSTRING_LEN(value), stdout);
  if (RSTRING_LEN(value) == 0 || RSTRING_END(value)[-1] != '\n') putchar('\n');
}

static mrb_value
kernel_puts(mrb_state *mrb, mrb_value self)
{
  mrb_value lines = mrb_ary_new_from_values(mrb, mrb_get_argc(mrb), mrb_get_argv(mrb));

  (void)self;
  print_lines(mrb, RARRAY_LEN(lines) > 0 ? lines : mrb_nil_value());
  return mrb_nil_value();
}

extern void (*const launcher_after_script)(mrb_state *mrb);
static mrb_state *running;

void
board_end_script(void)
{
  if (running && launcher_after_script) launcher_after_script(running);
  exit(EXIT_SUCCESS);
}

void __real_mrb_init_mrbgems(mrb_state *mrb);

/* Since 3.4, only mruby-io has puts, and that needs an operating system. Any gem's own replaces this one. */
void
__wrap_mrb_init_mrbgems(mrb_state *mrb)
{
  mrb_define_method(mrb, mrb->kernel_module, "puts", kernel_puts, MRB_ARGS_ANY());
  __real_mrb_init_mrbgems(mrb);
  running = mrb;
}
