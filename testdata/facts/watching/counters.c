
/* Gives Ruby the runtime's two counters, as Kernel#counters. */
static mrb_value
counters(mrb_state *mrb, mrb_value self)
{
  (void)self;
  return mrb_assoc_new(mrb, mrb_fixnum_value(mrbaot_epoch), mrb_fixnum_value(mrbaot_changes));
}

#undef mrbaot_install
void mrbaot_install(mrb_state *mrb, const aot_gem *gem);

void
install_with_counters(mrb_state *mrb, const aot_gem *gem)
{
  mrbaot_install(mrb, gem);
  mrb_define_method(mrb, mrb->kernel_module, "counters", counters, MRB_ARGS_NONE());
}
