import streamlit as st
import work

st.title("Workshop")
if st.button("Compute"):
    st.write(work.compute(1.5))
if st.button("Long job"):
    st.write(work.compute(7))

values = [st.text_input(label) for label in work.FIELDS]
if st.button("Save"):
    st.write(work.save(values))

if question := st.chat_input("Question"):
    st.chat_message("user").write(question)
    st.chat_message("assistant").write_stream(work.answer(question))
