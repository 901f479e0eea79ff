p JumpTargets::Wrapper.new.two, JumpTargets.start
