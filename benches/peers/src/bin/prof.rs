use std::hint::black_box;
fn main(){ let m=std::env::args().nth(1).unwrap(); let mut vm=dicevm::Vm::seeded(1);
 for f in ["1d20+5","3d6+2d4+1","4d6kh3"] { let p=dicevm::Program::compile(f).unwrap();
 if m=="c" { for _ in 0..200000 { black_box(dicevm::Program::compile(black_box(f)).unwrap()); } } else { for _ in 0..2000000 { black_box(p.roll(&mut vm).unwrap()); } } } }
