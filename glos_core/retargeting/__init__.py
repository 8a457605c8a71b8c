"""Putting one body's motion on another.

A pose is given as world rotations, (55, frames, 3, 3): each joint's rotation from its rest pose, in the body's axes.
`retarget.retarget` is the way in. It aligns the bones, and then `hands` and `places` mend the contacts.
"""
