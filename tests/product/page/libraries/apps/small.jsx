// dnd-kit, react-window, react-dropzone, sonner and input-otp.
import { DndContext, closestCenter, PointerSensor, useSensor, useSensors } from "@dnd-kit/core";
import {
  SortableContext,
  arrayMove,
  useSortable,
  verticalListSortingStrategy,
} from "@dnd-kit/sortable";
import { CSS } from "@dnd-kit/utilities";
import { FixedSizeList } from "react-window";
import { useDropzone } from "react-dropzone";
import { Toaster, toast } from "sonner";
import { OTPInput } from "input-otp";
import { TASKS, set } from "./common.js";
import { mount, useApp } from "./react.jsx";

function Task({ id }) {
  const { attributes, listeners, setNodeRef, transform, transition } = useSortable({ id });
  return (
    <div
      ref={setNodeRef}
      {...attributes}
      {...listeners}
      style={{
        transform: CSS.Transform.toString(transform),
        transition,
        padding: 12,
        margin: 4,
        border: "1px solid",
      }}
    >
      {id}
    </div>
  );
}
function Sortable({ activationConstraint }) {
  const [items, s] = useApp(TASKS);
  return (
    <DndContext
      sensors={useSensors(useSensor(PointerSensor, { activationConstraint }))}
      collisionDetection={closestCenter}
      onDragEnd={({ active, over }) =>
        s(arrayMove(items, items.indexOf(active.id), items.indexOf(over.id)))
      }
    >
      <SortableContext items={items} strategy={verticalListSortingStrategy}>
        {items.map((id) => (
          <Task key={id} id={id} />
        ))}
      </SortableContext>
    </DndContext>
  );
}
function Zone(options) {
  const { getRootProps, getInputProps } = useDropzone({
    ...options,
    onDropAccepted: (files) => set(files.map((f) => f.name)),
  });
  return (
    <div {...getRootProps()} style={{ border: "2px dashed", padding: 30 }}>
      <input {...getInputProps()} />
      <p>Drop files here</p>
    </div>
  );
}
mount({
  dnd: () => <Sortable activationConstraint={{ distance: 8 }} />,
  "dnd-delay": () => <Sortable activationConstraint={{ delay: 250, tolerance: 5 }} />,
  window: () => (
    <FixedSizeList height={300} width={400} itemCount={1000} itemSize={30}>
      {({ index, style }) => (
        <div style={style}>
          Order {index} <button onClick={() => set(index)}>Open</button>
        </div>
      )}
    </FixedSizeList>
  ),
  dropzone: () => <Zone />,
  "dropzone-images": () => <Zone accept={{ "image/*": [] }} />,
  sonner: () => (
    <>
      <Toaster />
      <button
        onClick={() => {
          set("sent");
          toast.promise(
            fetch("/after?ms=300").then(() => Promise.reject()),
            { loading: "Saving", error: "Quota exceeded" },
          );
        }}
      >
        Save
      </button>
      <button
        onClick={() =>
          toast("Archived", { action: { label: "Undo", onClick: () => set("undone") } })
        }
      >
        Archive
      </button>
    </>
  ),
  otp: () => (
    <label>
      Code
      <OTPInput
        maxLength={6}
        onComplete={set}
        render={({ slots }) => (
          <div style={{ display: "flex" }}>
            {slots.map((s, i) => (
              <div key={i} style={{ width: 40, height: 40, border: "1px solid" }}>
                {s.char}
              </div>
            ))}
          </div>
        )}
      />
    </label>
  ),
});
